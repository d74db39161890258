// A summary as text for a terminal, and as Markdown.
import { lineText, sectionsOf, type OwnerSummary, type SummaryLine } from '../../shared/summary'
import { clip, count } from '../../shared/words'

const LINE_LENGTH = 400

export function summaryText(summary: OwnerSummary): string {
  const sections = sectionsOf(summary).flatMap(({ heading, lines, more }) => [
    `  ${heading}`,
    ...lines.map((line) => `    ${clip(lineText(line), LINE_LENGTH)}`),
    ...(more > 0 ? [`    and ${more} more`] : []),
  ])
  return [`${clip(summary.name, 200)} (${count(summary.steps, 'step')})`, ...sections].join('\n')
}

/** A page's words are in a code span, where they cannot be a link, HTML, or a mention of someone in a pull request. */
function literal(text: string): string {
  return `\`${clip(text, LINE_LENGTH).replaceAll('`', "'")}\``
}

/** `pictureOf` gives the relative address of a page's picture, if it has one. */
export function summaryMarkdown(summary: OwnerSummary, pictureOf: (line: SummaryLine) => string | undefined): string {
  const item = (line: SummaryLine): string => {
    const picture = pictureOf(line)
    return `- ${literal(lineText(line))}${picture ? `\n\n  ![The page as it last looked](${picture})\n` : ''}`
  }
  const hasFaults = summary.lines.some(({ kind }) => kind === 'error' || kind === 'request')
  return (
    [
      `# What ${literal(summary.name)} did in the browser`,
      `${count(summary.steps, 'step')}.${hasFaults ? '' : ' No page errors or failed requests were seen.'}`,
      ...sectionsOf(summary).flatMap(({ heading, lines, more }) => [
        `## ${heading}`,
        [...lines.map(item), ...(more > 0 ? [`- and ${more} more`] : [])].join('\n').trimEnd(),
      ]),
    ].join('\n\n') + '\n'
  )
}
