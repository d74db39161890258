import { join } from 'node:path'
import { expect, test } from 'vitest'
import { tempFolder } from '../../../e2e/support/temp-folder'
import { writeFiles } from '../../../e2e/worktrees/repository'
import { fileIn } from './element-source'
import { vueLineOf } from './vue-line'

test("a build's name for a file leads into the worktree, and never out of it", () => {
  const home = tempFolder()
  writeFiles(home, { 'secret.vue': '', 'tree/web/src/App.vue': '', 'tree/src/App.vue': '', 'tree/ui/Button.vue': '' })
  const root = { root: join(home, 'tree'), folder: 'web' }
  for (const name of [
    'src/App.vue',
    '/app/src/App.vue',
    'C:\\code\\web\\src\\App.vue',
    join(root.root, 'web/src/App.vue'),
  ])
    expect(fileIn(root, name)).toBe(join(root.root, 'web/src/App.vue'))
  expect(fileIn(root, '../ui/Button.vue')).toBe(join(root.root, 'ui/Button.vue'))
  for (const name of ['../../secret.vue', join(home, 'secret.vue'), 'src', 'a\0'])
    expect(fileIn(root, name)).toBeUndefined()
})

const FILE = `<script>const button = '<button>'</script>
<template>
  <nav>
    <button v-if="open">Close</button>
    <button v-else>Open</button>
    <my-link class="home" />
  </nav>
  <footer><button>Open</button>
    <p v-html="notes" />
  </footer>
</template>`
const at = (tag, text = '', attributes = {}) => ({ tag, text, attributes, index: 0 })

test.each([
  [[at('button', 'Open'), at('nav')], 5],
  [[at('button', 'Open'), at('footer')], 8],
  [[at('MyLink', '', { class: 'link home' })], 6],
  [[at('b'), at('p'), at('footer')], 9],
  [[at('canvas')], 2],
])('%j is on line %i of a Vue file', async (path, line) => expect(await vueLineOf(FILE, path)).toBe(line))
