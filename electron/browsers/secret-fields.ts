/**
 * A page script: whether a field holds a password, a one-time code or a card's details. Such a value is never saved, and
 * one that the person entered is hidden from agents. Pass it to another script as an argument.
 */
export function isSecretField(
  field: HTMLElement & Partial<Pick<HTMLInputElement, 'type' | 'value' | 'labels'>>,
): boolean {
  const secretWords =
    /passw|passcode|passphrase|secret|card ?(num|no\b|holder|code|exp|verif)|credit ?card|security code|expir|\b(pass|pwd?|pin|cc|ccnum|card|cvv2?|cvc|csc|exp)\b/i
  const codeWords =
    /\b(t?otp|mfa|2fa|two ?factor)(code|\b)|(one ?time|verification|auth\w*|recovery|backup|sms|log ?in|sign ?in|\d digit) ?code/i
  const names = ['autocomplete', 'name', 'id', 'placeholder', 'aria-label'].map((name) => field.getAttribute(name))
  const words = [...names, ...[...(field.labels ?? [])].map((label) => label.textContent)]
    .join(' ')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[-_]/g, ' ')
  const passesLuhn = (number: string): boolean => {
    const digits = [...number.replace(/\D/g, '')].reverse().map((digit, place) => Number(digit) * (place % 2 ? 2 : 1))
    return digits.reduce((sum, digit) => sum + (digit > 9 ? digit - 9 : digit), 0) % 10 === 0
  }
  const text = field.isContentEditable ? field.innerText : String(field.value ?? '')
  return (
    field.type === 'password' ||
    field.type === 'file' ||
    getComputedStyle(field).getPropertyValue('-webkit-text-security') !== 'none' ||
    [secretWords, codeWords].some((pattern) => pattern.test(words)) ||
    (text.match(/\d(?:[ -]?\d){12,18}/g) ?? []).some(passesLuhn)
  )
}
