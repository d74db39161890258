// Each Node process under `tabyard run` loads this first. Playwright follows SELENIUM_REMOTE_URL for every browser, and
// then refuses any but Chromium. It has no setting for that, so its one test of the variable is narrowed as it loads.
import Module from 'node:module'

const FILE = /[\\/](browserType|coreBundle)\.js$/
const TEST = 'options.__testHookSeleniumRemoteURL || process.env.SELENIUM_REMOTE_URL'

const modules = Module.prototype as unknown as {
  _compile: (source: string, file: string, ...rest: unknown[]) => unknown
}
const compile = modules._compile
modules._compile = function (source, file, ...rest) {
  const narrowed = FILE.test(file) ? source.replace(TEST, `this._name === "chromium" && (${TEST})`) : source
  return compile.call(this, narrowed, file, ...rest)
}
