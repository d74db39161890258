const base = ['state', 'system']
const relayed = ['relay', 'browsers', ...base]
const pooled = ['sessions', 'logins', 'rules', 'person', ...relayed]

/** The folders of `electron/` that each one may import, besides itself and `shared/`. */
const layers = {
  state: [],
  system: [],
  client: ['system'],
  browsers: base,
  relay: ['browsers', ...base],
  http: relayed,
  dashboard: base,
  'live-view': ['rules', ...relayed],
  rules: ['live-view', 'person', ...relayed],
  person: ['client', ...relayed],
  windows: ['live-view', ...relayed],
  timeline: ['live-view', ...relayed],
  sessions: pooled,
  logins: ['client', ...pooled],
  settings: ['client', ...pooled],
  worktrees: ['live-view', ...pooled],
  calls: ['http', ...pooled],
  endpoints: ['http', ...pooled],
  mcp: ['client', 'http', 'system'],
  run: ['client', 'worktrees', 'endpoints', 'http', ...pooled],
  install: ['client', 'run', 'settings', 'mcp', ...pooled],
  preload: [],
}

/** A part's routes and commands are its outer edge. They may use any part, and only another edge may import them. */
const edge = '^electron/(host|cli|main)/|(routes|commands)\\.ts$'

module.exports = {
  forbidden: [
    { name: 'no-cycles', from: {}, to: { circular: true } },
    ...Object.entries(layers).map(([layer, below]) => ({
      name: `${layer}-imports-downwards`,
      from: { path: `^electron/${layer}/`, pathNot: edge },
      to: { path: '^(electron|renderer)/', pathNot: `^electron/(${[layer, ...below].join('|')})/` },
    })),
    { name: 'edges-stay-outside', from: { path: '^electron/.+/', pathNot: edge }, to: { path: edge } },
    {
      name: 'parts-do-not-import-the-wiring',
      from: { pathNot: '^electron/(host/|cli/|main/|library\\.ts)' },
      to: { path: '^electron/(host|cli|main)/' },
    },
    { name: 'host-knows-no-page', from: { path: '^electron/' }, to: { path: '^renderer/' } },
    {
      name: 'shared-and-state-do-no-io',
      from: { path: '^(shared|electron/state)/' },
      to: { pathNot: '^(shared|electron/state)/|node_modules/(zod|zustand)/' },
    },
    { name: 'shared-stands-alone', from: { path: '^shared/' }, to: { path: '^electron/' } },
    { name: 'pages-know-only-shared', from: { path: '^(renderer|resources)/' }, to: { path: '^electron/' } },
    { name: 'pages-have-no-node', from: { path: '^(renderer|resources)/' }, to: { dependencyTypes: ['core'] } },
    {
      name: 'electron-only-in-main-and-preload',
      from: { pathNot: '^electron/(main|preload)/' },
      to: { path: 'node_modules/electron/' },
    },
  ].map((rule) => ({ severity: 'error', ...rule })),
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.test\\.tsx?$' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default', 'types'],
    },
  },
}
