// A step opens a page, clicks, fills fields, or reads a text. A target is a role, a name and, if need be, a text before it.
// `leaves` says that the step leads to another page. Each task ends by reading what only its success can show.
import { ACCOUNT } from './gitea'
import { GUIDE, ORDER, SIGN_UP, STOCK, TO_DO } from './pages'

const field = (name) => ['textbox|searchbox', name]
const click = (name, { role = 'button', near = undefined, leaves = false } = {}) => ({
  click: [role, name, near],
  leaves,
})
const follow = (name) => click(name, { role: 'link', leaves: true })
const fill = (...fields) => ({ fill: fields })
const read = (text) => ({ read: text })

export const pageTasks = (site) => ({
  'an order form under 120 rows': [
    { open: site.page(ORDER) },
    fill([field('Name'), 'Ann Lee'], [field('Email'), 'ann@example.test'], [['combobox', 'Delivery'], 'Express']),
    click('Review'),
    read(/Total [\d.]+/),
    click('I accept', { role: 'checkbox' }),
    click('Place order'),
    read(/Order \d+ placed, by Express/),
  ],
  'a sign-up in two steps, with an error': [
    { open: site.page(SIGN_UP) },
    fill([field('User name'), 'ann'], [field('Email'), 'ann@example.test']),
    click('Continue'),
    read(/Try ann\d+/),
    fill([field('User name'), 'ann27']),
    click('Continue'),
    fill([field('Street'), '1 Quay'], [field('Town'), 'Lima'], [['combobox', 'Country'], 'Peru']),
    click('Open account'),
    read(/Welcome, ann27/),
  ],
  'add to a list, and tick it off': [
    { open: site.page(TO_DO) },
    fill([field('New chore'), 'Repot the mint']),
    click('Add'),
    click('Repot the mint', { role: 'checkbox' }),
    read(/12 chores left/),
  ],
  'filter a table with a clock, and delete a row': [
    { open: site.page(STOCK) },
    fill([field('Filter'), 'Hazel in oak']),
    click('Delete', { near: '"Hazel in oak' }),
    click('Yes, delete'),
    read(/Deleted Hazel in oak/),
  ],
  'find a fact deep in a long page': [
    { open: site.page(GUIDE) },
    click('Show feeding plan', { near: 'Cactus in slate' }),
    read(/Feed Cactus in slate every \d+ days/),
  ],
})

export const giteaTasks = ({ url, repository }) => ({
  'Gitea: sign in, and file an issue': [
    { open: `${url}/user/login?redirect_to=${repository}/issues` },
    fill([field('Username'), ACCOUNT.name], [field('Password'), ACCOUNT.password]),
    click('Sign In', { leaves: true }),
    follow('New Issue'),
    fill([field('Title'), 'The cart forgets ferns'], [field('Leave a comment'), 'Add one, and reload.']),
    click('Create Issue', { leaves: true }),
    read(/The cart forgets ferns.{0,40}#26/),
  ],
  'Gitea: find an issue, and close it': [
    { open: `${url}${repository}/issues` },
    fill([field('Search'), 'Checkout']),
    click('Search', { leaves: true }),
    follow('Checkout is slow'),
    click('Close Issue', { leaves: true }),
    read(/closed this issue/),
  ],
})
