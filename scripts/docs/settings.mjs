// The reference of settings, from their schema.

export function settingsPage(schema, lacks) {
  const defaults = schema.parse({})
  return [
    '# Settings',
    '',
    'Each with its default, where it has one. [Change a setting](../settings.md) has the file and the environment variables.',
    '',
    ...Object.entries(schema.shape).map(([name, { description }]) => {
      if (!description) lacks(`The setting \`${name}\``)
      const initial = defaults[name] === undefined ? '' : ` (\`${JSON.stringify(defaults[name])}\`)`
      return `- \`${name}\`${initial}: ${description?.replaceAll('<', '\\<')}`
    }),
  ]
}
