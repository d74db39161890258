// Reads what development builds of React, Vue and Svelte keep on an element. These run in the page's own world.

/** An element as it was rendered, to be found again in a Vue template. */
export interface Rendered {
  tag: string
  attributes: Record<string, string>
  text: string
  /** Among its siblings with that tag, from 0. */
  index: number
}

/** One place where the element, or a component around it, may have been written. */
export type Lead = { component: string } & (
  | { file: string; line: number }
  /** React 19 keeps the stack of the call that made the element. */
  | { stack: string }
  /** Vue keeps no line. `path` is the element and then its ancestors in the component. */
  | { file: string; path: Rendered[] }
)

interface Named {
  displayName?: string
  name?: string
  render?: Named
  type?: Named
}

interface Fiber extends Named {
  _debugOwner?: Fiber | null
  _debugSource?: { fileName: string; lineNumber: number }
  _debugStack?: { stack?: string }
}

interface VueInstance {
  type: { name?: string; __name?: string; __file?: string }
  vnode: { ctx?: VueInstance | null }
}

interface SvelteEntry {
  type: string
  file: string
  line: number
  parent?: SvelteEntry | null
}

type Marked = Element & {
  __svelte_meta?: { loc: { file: string; line: number }; parent?: SvelteEntry | null }
  __vnode?: VueInstance['vnode']
  __vueParentComponent?: VueInstance
}

/** Innermost first: the first ones may be in a library. */
export function leadsOf(this: Element): Lead[] {
  const MOST = 30
  const nameOf = (type?: Named): string =>
    type?.displayName || type?.name || (type ? nameOf(type.render ?? type.type) : '')
  const leads: Lead[] = []
  const path: Rendered[] = []
  for (let element = this as Marked | null; element && leads.length === 0; element = element.parentElement) {
    const key = Object.keys(element).find((name) => name.startsWith('__reactFiber$'))
    let fiber = key ? (element as unknown as Record<string, Fiber | null | undefined>)[key] : null
    for (; fiber && leads.length < MOST; fiber = fiber._debugOwner) {
      const { _debugOwner: owner, _debugSource: source, _debugStack: error } = fiber
      const component = nameOf(owner?.type ?? owner ?? undefined)
      if (source) leads.push({ component, file: source.fileName, line: source.lineNumber })
      else if (error?.stack) leads.push({ component, stack: error.stack })
    }

    const svelte = element.__svelte_meta
    if (svelte) leads.push({ component: '', file: svelte.loc.file, line: svelte.loc.line })
    for (let entry = svelte?.parent; entry && leads.length < MOST; entry = entry.parent)
      if (entry.type === 'component') leads.push({ component: '', file: entry.file, line: entry.line })

    const rendered = (each: Element): Rendered => ({
      tag: each.localName,
      attributes: Object.fromEntries([...each.attributes].map(({ name, value }) => [name, value.slice(0, 500)])),
      text: (each.textContent ?? '').slice(0, 500),
      index: [...(each.parentNode?.children ?? [])]
        .filter(({ localName }) => localName === each.localName)
        .indexOf(each),
    })
    // Vue marks no element of a long static stretch, so those are looked for from the one around them.
    if (path.length < MOST) path.push(rendered(element))
    let instance = element.__vnode?.ctx ?? element.__vueParentComponent
    for (let outer = element.parentElement; instance && outer && path.length < MOST; outer = outer.parentElement)
      path.push(rendered(outer))
    for (
      let inner: VueInstance | undefined;
      instance && leads.length < MOST;
      instance = instance.vnode.ctx ?? undefined
    ) {
      const { name, __name, __file: file } = instance.type
      const tag = inner && (inner.type.name ?? inner.type.__name)
      const within = inner ? [{ ...rendered(this), tag: tag ?? '', index: -1 }] : path
      if (file) leads.push({ component: name ?? __name ?? '', file, path: within })
      inner = instance
    }
  }
  return leads
}

/** Through the page, so that it comes from the server that the page came from. */
export async function fetchText(url: string, most: number): Promise<string> {
  return (await (await fetch(url)).text()).slice(0, most)
}
