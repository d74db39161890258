import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/mcp'

test("--per-project follows the client's first root, and not the folder that it was started in", async ({
  yard,
  home,
  mcp,
}) => {
  const roots = ['shop', 'blog'].map((name) => join(home, name))
  for (const root of roots) mkdirSync(root)
  const projects = async () => (await yard.state()).sessions.map(({ project }) => project)
  const [shop] = [await mcp(['--per-project'], { root: roots[0] }), await mcp(['--per-project'], { root: roots[1] })]
  await expect.poll(async () => (await projects()).sort()).toEqual(roots.toSorted())
  await shop.open('about:blank')
  expect((await yard.state()).tabs).toMatchObject([{ owner: expect.stringMatching(/^shop-/) }])
  expect(await projects()).toHaveLength(2)
})
