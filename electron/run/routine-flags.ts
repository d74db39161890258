// What Playwright, Puppeteer, chrome-launcher, chromedriver and agent-browser pass to every Chrome, unasked.
// A session's Chrome is set up for automation already, so leaving these out is not worth a word.

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/))

export const ROUTINE_FLAGS = words(`
  allow-pre-commit-input disable-back-forward-cache disable-background-networking disable-background-timer-throttling
  disable-backgrounding-occluded-windows disable-breakpad disable-client-side-phishing-detection
  disable-component-extensions-with-background-pages disable-component-update disable-crash-reporter
  disable-default-apps disable-dev-shm-usage disable-domain-reliability disable-edgeupdater disable-extensions
  disable-field-trial-config disable-gpu disable-hang-monitor disable-infobars disable-ipc-flooding-protection
  disable-popup-blocking disable-prompt-on-repost disable-renderer-backgrounding disable-search-engine-choice-screen
  disable-setuid-sandbox disable-stack-profiler disable-sync disable-updater-scheduler do-not-de-elevate
  edge-skip-compat-layer-relaunch enable-automation enable-logging enable-unsafe-swiftshader export-tagged-pdf
  force-color-profile force-fieldtrials generate-pdf-document-outline headless hide-scrollbars log-level
  metrics-recording-only mute-audio no-default-browser-check no-first-run no-sandbox no-service-autorun
  optimization-guide-performance-class password-store propagate-iph-for-testing test-type
  unsafely-disable-devtools-self-xss-warnings use-mock-keychain
`)

export const ROUTINE_FEATURES = words(`
  AcceptCHFrame AimEnabled AutoDeElevate AutofillServerCommunication AvoidCorsURLLoaderRestartOnRedirect
  AvoidUnnecessaryBeforeUnloadCheckSync BlockOriginHeaderModificationOnRedirect BoundaryEventDispatchTracksNodeRemoval
  CalculateNativeWinOcclusion CDPScreenshotNewSurface CertificateTransparencyComponentUpdater
  DestroyProfileOnBrowserClose DevToolsWebMCPSupport DialMediaRouteProvider GlobalMediaControls
  HttpsFirstBalancedModeAutoEnable HttpsUpgrades IgnoreDuplicateNavs InterestFeedContentSuggestions
  IsolateSandboxedIframes LensOverlay MediaRouter msEdgeUpdateLaunchServicesPreferredVersion msForceBrowserSignIn
  NetworkService NetworkServiceInProcess NetworkTimeServiceQuerying OptimizationHints PaintHolding PdfOopif
  PreconnectToSearch Prewarm PrivacySandboxSettings4 ProcessPerSiteUpToMainFrameThreshold RenderDocument
  SkipListAccountsWithoutGaiaCookies SuppressFullscreenFromUnfocusedView TcpPortRandomizationWin
  ThirdPartyStoragePartitioning Translate WebMCPTesting WebUIReloadButton
`)

/** These are routine only with the value that a tool gives them. */
export const ROUTINE_VALUES = words(`
  --window-size=1280,720 --disable-blink-features=AutomationControlled
  --blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4
`)
