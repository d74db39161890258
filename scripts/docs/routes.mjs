// The reference of routes, from the doc comment on each `http.get(…)`, `sockets.add(…)` and the like.
//
//   @route WS /api/x/:id   names the route, where its path is not a plain string; may be repeated
//   @stable                later releases keep it
//   @internal              only Tabyard's own processes use it, so the reference leaves it out
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import ts from 'typescript'

/** A bare `post(…)` is a file's own wrapper of `http.post`. */
const DEFINES_ROUTE = /^(?:(?:\w+\.)?http\.(get|post|put|patch|delete|on)|(?:deps\.)?sockets\.add|(post))$/

export const sourceFiles = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /(?<!\.test)\.ts$/.test(name))
    .sort()
    .map((name) => join(folder, name))

/** The doc comment on the call's statement, or on a loop whose whole body that is. */
function commentOn(call) {
  let node = ts.findAncestor(call, ts.isStatement)
  if (ts.isForOfStatement(node.parent)) node = node.parent
  return node.jsDoc?.at(-1)
}

export function routesIn(path, text, lacks) {
  const source = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true)
  const routes = []
  const read = (call, method, isWrapper) => {
    const [first] = call.arguments
    const literal = first && ts.isStringLiteralLike(first) && first.text.startsWith('/') ? first.text : undefined
    if (isWrapper && !literal) return
    const comment = commentOn(call)
    const tagged = (name) => comment?.tags?.filter((tag) => tag.tagName.text === name) ?? []
    if (tagged('internal').length > 0) return
    const names = tagged('route').map((tag) => ts.getTextOfJSDocComment(tag.comment).trim())
    if (names.length === 0 && literal) names.push(`${method.toUpperCase()} ${literal}`)
    const description = ts.getTextOfJSDocComment(comment?.comment)?.replace(/\s+/g, ' ')
    const place = `The route at ${path}:${source.getLineAndCharacterOfPosition(call.getStart()).line + 1}`
    if (!description) lacks(place)
    else if (names.length === 0) lacks(`${place} needs \`@route METHOD /path\`: its path`)
    else routes.push({ names, description, isStable: tagged('stable').length > 0 })
  }
  const visit = (node) => {
    const match = ts.isCallExpression(node) && DEFINES_ROUTE.exec(node.expression.getText())
    if (match) read(node, match[1] ?? match[2], match[2] !== undefined)
    ts.forEachChild(node, visit)
  }
  visit(source)
  return routes
}

export function routesPage(routes) {
  const pathOf = ({ names }) => names[0].split(' ').at(-1)
  const keyOf = (route) => `${pathOf(route).replace(/:\w+/g, ':')} ${route.names[0]}`
  const list = (isControl) =>
    routes
      .filter((route) => /^\/(api\/|metrics)/.test(pathOf(route)) === isControl)
      .sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))
      .map(({ names, description, isStable }) => {
        const terms = names.map((name) => `\`${name.replace(/:(\w+)/g, '<$1>')}\``)
        return `- ${terms.join(', ')}${isStable ? '' : ' †'}: ${description}`
      })
  return [
    '# Routes',
    '',
    '† marks a route that is not yet stable. [Control API](../api.md) has the token, the state and the messages of the sockets.',
    '',
    '## With the control token',
    '',
    ...list(true),
    '',
    '## For agents and browsers',
    '',
    ...list(false),
  ]
}
