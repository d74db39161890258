// The other domains that a browser session has.
import { noteCertificateRule } from '../certificates'
import { aloneOnly, each, forward, harmless, type Rule, type Rules } from './call'

/** On a tab's session these stay within the tab; at the top they would reach every tab. */
export const perTab: Rule = (call) => (call.session ? forward(call) : aloneOnly(call))

export const systemRules: Rules = {
  async 'Security.setIgnoreCertificateErrors'(call) {
    const { virtual, session, params } = call
    if (session) return (noteCertificateRule(session, params.ignore === true), forward(call))
    virtual.ignoresCertificateErrors = params.ignore === true
    await virtual.applyCertificateRule()
  },

  ...each('SystemInfo', 'getInfo getFeatureState getProcessInfo', harmless),
  ...each('Tracing', 'getCategories getTrackEventDescriptor', harmless),
  ...each('Emulation', 'getScreenInfos', harmless),

  ...each('Tracing', 'start end recordClockSyncMarker requestMemoryDump', perTab),
  ...each('Fetch', 'enable disable continueWithAuth', perTab),
  ...each('IO', 'read close', perTab),
  ...each('Security', 'enable disable handleCertificateError setOverrideCertificateErrors', perTab),
  ...each('Emulation', 'setAutomationOverride', perTab),
  ...each('Memory', 'getBrowserSamplingProfile getDOMCountersForLeakDetection', perTab),

  ...each('Emulation', 'addScreen updateScreen removeScreen setPrimaryScreen', aloneOnly),
  ...each(
    'Memory',
    'prepareForLeakDetection setPressureNotificationsSuppressed simulatePressureNotification',
    aloneOnly,
  ),
  ...each('Extensions', 'loadUnpacked uninstall getExtensions triggerAction', aloneOnly),
  ...each('Extensions', 'getStorageItems setStorageItems removeStorageItems clearStorageItems', aloneOnly),
  ...each('Tethering', 'bind unbind', aloneOnly),
  ...each(
    'BluetoothEmulation',
    `enable disable setSimulatedCentralState simulatePreconnectedPeripheral simulateAdvertisement
     simulateGATTOperationResponse simulateGATTDisconnection simulateCharacteristicOperationResponse
     simulateDescriptorOperationResponse addService removeService addCharacteristic removeCharacteristic
     addDescriptor removeDescriptor`,
    aloneOnly,
  ),
}
