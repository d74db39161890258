/**
 * Chrome's wildcards: `*`, `?`, and a backslash to escape either. It backs up to the last star only. A regular
 * expression could backtrack for minutes on a long address.
 */
export function matchesGlob(glob: string, text: string): boolean {
  const tokens = glob.match(/\\.|./gs) ?? []
  let [token, char, starToken, starChar] = [0, 0, -1, 0]
  while (char < text.length) {
    if (tokens[token] === '*') [starToken, starChar] = [++token, char]
    else if (tokens[token] === '?' || tokens[token]?.at(-1) === text[char]) [token, char] = [token + 1, char + 1]
    else if (starToken === tokens.length) return true
    else if (starToken >= 0) [token, char] = [starToken, ++starChar]
    else return false
  }
  return tokens.slice(token).every((rest) => rest === '*')
}
