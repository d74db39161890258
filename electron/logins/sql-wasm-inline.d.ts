// The build of sql.js that has its WebAssembly inside, and so can be bundled.
declare module 'sql.js/dist/sql-wasm-inline.js' {
  export { default } from 'sql.js'
}
