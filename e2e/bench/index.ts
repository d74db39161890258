// `npm run bench [-- measure…]` prints the table in docs/performance.md.
import { agentMeasures } from './agents'
import { printHeader } from './compare'
import { hostMeasures } from './host'
import { launchMeasures } from './launch'
import { mcpMeasures } from './mcp'
import { messageMeasures } from './messages'
import { peerMeasures } from './peer'
import { pictureMeasures } from './pictures'
import { withBareRig, withRig } from './rig'

const measures = {
  ...agentMeasures,
  ...messageMeasures,
  ...pictureMeasures,
  ...hostMeasures,
  ...peerMeasures,
  ...launchMeasures,
  ...mcpMeasures,
}

async function main(names) {
  const unknown = names.find((name) => !Object.hasOwn(measures, name))
  if (unknown) throw new Error(`There is no measure "${unknown}". They are: ${Object.keys(measures).join(', ')}.`)
  if (process.platform !== 'linux')
    throw new Error("The benchmark reads processes' costs from /proc, so it needs Linux.")
  // Node reads that whole file as it starts, which would add the same 40 ms to both sides of each start.
  delete process.env.NODE_EXTRA_CA_CERTS
  printHeader()
  for (const name of names.length > 0 ? names : Object.keys(measures))
    await (name in mcpMeasures ? withBareRig : withRig)(measures[name])
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error)
  process.exit(1)
})
