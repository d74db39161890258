// An owner's run as one HTML file. It has no script, and its policy forbids every request.
import { html, raw } from 'hono/html'
import { clickMark, isError, PICTURE_WARNING, STEPS_IN_A_REPLAY } from '../../shared/review'
import type { TimelineRow } from '../../shared/watch'
import { count } from '../../shared/words'

/** Past this, the oldest steps go without their pictures, so that the file still opens quickly. */
const PICTURE_BYTES = 48 << 20

const STYLE = `
:root { color-scheme: light dark; --muted: light-dark(#5d6172, #a0a3b2); --line: light-dark(#e3e4e9, #33353f); --danger: light-dark(#bb2430, #ff8f94) }
body { max-width: 980px; margin: 0 auto; padding: 32px 20px; font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; background: light-dark(#fff, #15161b) }
h1 { margin: 0; font-size: 22px }
p, pre { margin: 4px 0 }
pre { font-size: 12px; white-space: pre-wrap }
.muted, pre { color: var(--muted) }
.warning { margin: 16px 0; padding: 10px 14px; border-radius: 8px; color: light-dark(#8a4d00, #ffc65c); background: light-dark(#fff2d6, #382c14) }
ol { margin: 16px 0; padding: 0; list-style: none }
li { display: flex; flex-wrap: wrap; gap: 8px 20px; align-items: start; padding: 10px 0; border-top: 1px solid var(--line) }
li > div { flex: 1 1 280px; min-width: 0 }
.error .text, nav a { color: var(--danger); font-weight: 600 }
figure { position: relative; margin: 0 }
img { display: block; max-width: min(480px, 100%); max-height: 480px; outline: 1px solid var(--line); border-radius: 6px }
.click { position: absolute; width: 22px; height: 22px; translate: -50% -50%; border: 3px solid #f0323c; border-radius: 50%; box-shadow: 0 0 0 2px #fff }
`

export interface Placement {
  name: string
  /** Oldest first. */
  steps: TimelineRow[]
  nameOf(owner: string): string
  readPicture(id: string): Promise<Buffer | undefined>
}

const timeText = (at: number): string => new Date(at).toLocaleString('sv')

/** Steps that share a picture show it once, at the last of them, and again for each click. */
async function picturesOf({
  steps,
  readPicture,
}: Placement): Promise<{ byStep: Map<TimelineRow, string>; isCut: boolean }> {
  const byStep = new Map<TimelineRow, string>()
  const shown = new Set(steps.flatMap(({ click, picture }) => (click && picture ? picture.id : [])))
  let bytes = 0
  for (const step of steps.toReversed()) {
    if (!step.picture || (shown.has(step.picture.id) && !step.click)) continue
    shown.add(step.picture.id)
    const jpeg = await readPicture(step.picture.id)
    if ((bytes += jpeg?.length ?? 0) > PICTURE_BYTES) return { byStep, isCut: true }
    if (jpeg) byStep.set(step, jpeg.toString('base64'))
  }
  return { byStep, isCut: false }
}

/** `html` escapes every value, so a page's words stay text. */
export async function reportOf(run: Placement): Promise<string> {
  const { name, steps, nameOf } = run
  const { byStep, isCut } = await picturesOf(run)
  const errors = steps.flatMap((step, index) => (isError(step) ? index + 1 : []))
  const hasSeveralOwners = new Set(steps.map(({ owner }) => owner)).size > 1
  const items = steps.map((step, index) => {
    const source = [
      `Step ${index + 1}`,
      timeText(step.at),
      hasSeveralOwners && step.owner && nameOf(step.owner),
      step.title,
    ]
    const [jpeg, mark] = [byStep.get(step), clickMark(step)]
    // prettier-ignore
    return html`<li id="step-${index + 1}" class="${isError(step) ? 'error' : ''}">
<div><p class="muted">${source.filter(Boolean).join(' · ')}</p><p class="text">${step.text}</p>${step.stack && html`<pre>${step.stack}</pre>`}</div>
${jpeg && html`<figure><img alt="The page after step ${index + 1}" src="data:image/jpeg;base64,${raw(jpeg)}">${mark && html`<span class="click" title="The click" style="left: ${mark.left}; top: ${mark.top}"></span>`}</figure>`}
</li>`
  })
  const span = [steps[0], steps.at(-1)].map((step) => timeText(step?.at ?? 0)).join(' to ')
  // prettier-ignore
  const page = await html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width">
<link rel="icon" href="data:,">
<title>${name}: a Tabyard report</title>
<style>${raw(STYLE)}</style>
<h1>What ${name} did</h1>
<p class="muted">${count(steps.length, 'step')}, ${count(errors.length, 'error')}. ${span}.</p>
${steps.length >= STEPS_IN_A_REPLAY && html`<p class="muted">Earlier steps are left out.</p>`}
${isCut && html`<p class="muted">The oldest pictures are left out, to keep this file small.</p>`}
${byStep.size > 0 && html`<p class="warning">${PICTURE_WARNING}</p>`}
${errors.length > 0 && html`<nav aria-label="Errors">Errors at step ${errors.map((number) => html`<a href="#step-${number}">${number}</a> `)}</nav>`}
<ol>${items}</ol>
</html>
`
  return String(page)
}
