import { resolve } from 'node:path'
import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'

const at = (path: string): string => resolve(__dirname, path)

// CommonJS for Node 20: the CLI runs on plain Node, and an ES module main would load after Electron's `ready`.
const output = { format: 'cjs', entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' } as const

// Most libraries are bundled rather than installed, so their notices have to travel with the bundles.
const license = { fileName: 'THIRD-PARTY-LICENSES.md' }

export default defineConfig({
  main: {
    // Only its template parser is used, and this build is a tenth the size.
    resolve: {
      alias: [{ find: /^@vue\/compiler-dom$/, replacement: '@vue/compiler-dom/dist/compiler-dom.esm-browser.prod.js' }],
    },
    build: {
      target: 'node20',
      license,
      rollupOptions: {
        input: {
          index: at('electron/main/index.ts'),
          cli: at('electron/cli/index.ts'),
          'mcp-server': at('electron/mcp/server-main.ts'),
          'run-preload': at('electron/run/preload.ts'),
          library: at('electron/library.ts'),
        },
        output,
      },
    },
  },
  preload: {
    build: { target: 'node20', rollupOptions: { input: { index: at('electron/preload/index.ts') }, output } },
  },
  renderer: {
    root: at('renderer'),
    plugins: [react()],
    build: { target: 'chrome130', minify: true, license, rollupOptions: { input: at('renderer/index.html') } },
  },
})
