// The part of the `x11` package that is used here. It ships no types.
declare module 'x11' {
  export type Reply<Value> = (error: Error | null | undefined, value: Value) => boolean | void

  export interface XClient {
    on(name: 'event', listener: (event: { name: string; wid: number; atom?: number }) => void): void
    on(name: 'error' | 'end', listener: () => void): void
    InternAtom(onlyIfExists: boolean, name: string, reply: Reply<number>): void
    GetProperty(
      remove: 0,
      window: number,
      property: number,
      type: 0,
      offset: 0,
      length: number,
      reply: Reply<{ data: Buffer }>,
    ): void
    ChangeWindowAttributes(window: number, values: { eventMask: number }): void
    SendClientMessage(destination: number, window: number, type: number, format: 32, data: number[]): void
    GetGeometry(window: number, reply: Reply<{ width: number; height: number }>): void
    TranslateCoordinates(from: number, to: number, x: 0, y: 0, reply: Reply<{ destX: number; destY: number }>): void
    MapWindow(window: number): void
    UnmapWindow(window: number): void
    terminate(): void
  }

  export function createClient(
    options: { display: string; shm: false },
    ready: (error: Error | undefined, display: { screen: { root: number }[] }) => void,
  ): XClient
}
