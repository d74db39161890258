// Just enough of Matroska (RFC 9559) to hand ffmpeg JPEGs with their times, which a bare run of JPEGs cannot carry.

const UNKNOWN_SIZE = Buffer.from('01ffffffffffffff', 'hex')

function uint64(value: number): Buffer {
  const bytes = Buffer.alloc(8)
  bytes.writeBigUInt64BE(BigInt(value))
  return bytes
}

function element(id: string, ...parts: (Buffer | string | number)[]): Buffer {
  const body = Buffer.concat(parts.map((part) => (typeof part === 'number' ? uint64(part) : Buffer.from(part))))
  // A first byte of 1 says that the size takes eight.
  return Buffer.concat([Buffer.from(id, 'hex'), uint64(body.length).fill(1, 0, 1), body])
}

/** The start of a stream with one MJPEG track, timed in milliseconds. */
export function streamHeader(width: number, height: number): Buffer {
  const ebml = element('1a45dfa3', element('4282', 'matroska'), element('4287', 2), element('4285', 2))
  const openSegment = Buffer.concat([Buffer.from('18538067', 'hex'), UNKNOWN_SIZE])
  const info = element('1549a966', element('2ad7b1', 1_000_000))
  const [number, uid, isVideo] = [element('d7', 1), element('73c5', 1), element('83', 1)]
  const video = element('e0', element('b0', width), element('ba', height))
  const tracks = element('1654ae6b', element('ae', number, uid, isVideo, element('86', 'V_MJPEG'), video))
  return Buffer.concat([ebml, openSegment, info, tracks])
}

/** A cluster that holds one key frame of track 1. */
export function timedFrame(ms: number, jpeg: Buffer): Buffer {
  return element('1f43b675', element('e7', ms), element('a3', Buffer.of(0x81, 0, 0, 0x80), jpeg))
}
