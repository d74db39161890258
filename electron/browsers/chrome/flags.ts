import type { Settings } from '../../../shared/settings'

/** With these, each window, and so each context, starts a renderer for its address bar's popups. */
export const OMNIBOX_POPUP_FEATURES = ['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup']

const DISABLED_FEATURES = [
  'AimEnabled',
  // With it, a preflighted request that is redirected fails while requests are intercepted.
  'AvoidCorsURLLoaderRestartOnRedirect',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'MediaRouter',
  'msEdgeUpdateLaunchServicesPreferredVersion',
  'msForceBrowserSignIn',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PaintHolding',
  'PreconnectToSearch',
  // With it, a reload of a spinning page moves DevTools to a frame that never commits, and nothing can stop the script.
  'RenderDocument',
  // With it, Windows runs out of ports now and then.
  'TcpPortRandomizationWin',
  'Translate',
  ...OMNIBOX_POPUP_FEATURES,
]

/** On Windows, Chrome and Edge would start themselves anew, and the new process would have no pipe and no parent to wait for it. */
export const SAME_PROCESS_FLAGS = ['--do-not-de-elevate', '--edge-skip-compat-layer-relaunch']

/** A copied folder may name another profile as its last, or have several, for which Chrome shows its picker. */
export const DEFAULT_PROFILE_FLAG = '--profile-directory=Default'

/**
 * What clients' libraries count on, and would pass if they had launched Chrome themselves. They also pass
 * `--disable-ipc-flooding-protection`, which is left out: with it, one page can stall every owner's tabs.
 */
export const AUTOMATION_FLAGS = [
  // Agents work in tabs that nobody is looking at.
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
  // Nobody is there to answer a prompt or allow a popup.
  DEFAULT_PROFILE_FLAG,
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-search-engine-choice-screen',
  '--hide-crash-restore-bubble',
  '--disable-hang-monitor',
  '--disable-prompt-on-repost',
  '--disable-popup-blocking',
  // Playwright waits for a load event that a page restored from this cache never fires.
  '--disable-back-forward-cache',
  '--allow-pre-commit-input',
  '--force-color-profile=srgb',
  // As under @playwright/mcp, `navigator.webdriver` is false: sites refuse a sign-in where it is true.
  '--disable-blink-features=AutomationControlled',
  ...SAME_PROCESS_FLAGS,
  // Chrome for Testing's profiler can crash it on Windows.
  '--disable-stack-profiler',
  // No traffic or work of Chrome's own.
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-component-extensions-with-background-pages',
  '--disable-default-apps',
  '--disable-sync',
  '--disable-breakpad',
  '--disable-field-trial-config',
  '--metrics-recording-only',
  '--no-service-autorun',
  '--disable-edgeupdater',
  '--disable-updater-scheduler',
  `--disable-features=${DISABLED_FEATURES.join(',')}`,
  '--enable-features=CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies',
]

/** Chrome reads only the last `--enable-features` and the last `--disable-features`, so each is joined into one. */
export function mergeFeatureLists(args: string[]): string[] {
  const flagsByFeature = new Map<string, string>()
  const others = args.filter((arg) => {
    const [, flag, features = ''] = /^(--(?:en|dis)able-features)=(.*)$/.exec(arg) ?? []
    // The last mention of a feature decides, so a user can enable one that is disabled here.
    if (flag) for (const feature of features.split(',')) flagsByFeature.set(feature.trim(), flag)
    return !flag
  })
  const lists = [...new Set(flagsByFeature.values())].map(
    (flag) =>
      `${flag}=${[...flagsByFeature.keys()].filter((name) => name && flagsByFeature.get(name) === flag).join(',')}`,
  )
  return [...others, ...lists]
}

/** Chrome reads only the last `--host-resolver-rules`, and of its rules follows the first that fits. */
export function mergeHostRules(args: string[]): string[] {
  const FLAG = '--host-resolver-rules='
  const rules = args.flatMap((arg) => (arg.startsWith(FLAG) ? arg.slice(FLAG.length) : []))
  return rules.length > 1 ? [...args.filter((arg) => !arg.startsWith(FLAG)), FLAG + rules.join(',')] : args
}

/** Cookies are encrypted with a fixed key, so that no keychain prompts and a profile can be copied. */
export const PORTABLE_LOGIN_FLAGS = ['--password-store=basic', '--use-mock-keychain']

/** Chrome's sandbox cannot start as root. */
export function sandboxFlags({ sandbox = process.getuid?.() !== 0 }: Pick<Settings, 'sandbox'>): string[] {
  return sandbox ? [] : ['--no-sandbox']
}

/** A page's size where no `windowSize` is set. Chrome's own choices are so narrow that sites show their tablet layout. */
export const VIEWPORT = { width: 1280, height: 720 }

/** With the tab strip and the frame that Chromium draws on Linux. A window on the screen is then fitted exactly. */
export const HEADED_FLAGS = [`--window-size=${VIEWPORT.width + 8},${VIEWPORT.height + 91}`]

export const HEADLESS_FLAGS = [
  '--headless',
  '--mute-audio',
  // With no mouse to find, pages would be told `(hover: none)` and show no hover styles.
  '--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4',
  `--window-size=${VIEWPORT.width},${VIEWPORT.height + 87}`,
  // Pages would be told of a screen of 800×600, which is smaller than they are.
  `--screen-info={${VIEWPORT.width}x${VIEWPORT.height}}`,
  // It still draws its tab strip, whose animations are 40% of what a new tab costs. Pages' own are unaffected.
  '--animation-duration-scale=0',
]
