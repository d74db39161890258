// Whether a profile's saved passwords are of any use in a copy. Tabyard's Chromes do not open the system's keychain.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { queryFile } from './cookie-store'

export const PASSWORD_FILES = ['Login Data', 'Login Data For Account']

/** `scheme` is the three letters before an encrypted value. `isOwn` is for a profile that Tabyard's Chrome wrote. */
export function canDecrypt(scheme: string, isOwn: boolean, platform = process.platform): boolean {
  // v11 is Linux's keyring and v20 is bound to Chrome's own install on Windows. On macOS, v10 is the keychain's too.
  return scheme === 'v10' && (isOwn || platform !== 'darwin')
}

/** A file that cannot be read counts as none. */
export async function countLockedPasswords(profile: string, isOwn: boolean): Promise<number> {
  const query = 'SELECT CAST(substr(password_value, 1, 3) AS TEXT) FROM logins WHERE length(password_value) > 0'
  const read = async (name: string): Promise<unknown[][]> => queryFile(await readFile(join(profile, name)), query)
  const rows = await Promise.all(PASSWORD_FILES.map((name) => read(name).catch(() => [])))
  return rows.flat().filter(([scheme]) => !canDecrypt(String(scheme), isOwn)).length
}
