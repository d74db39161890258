// The pages of the tasks that need no outside program.
const PLANTS = 'Fern Ivy Aloe Basil Cactus Daisy Elder Fig Ginger Hazel Iris Juniper'.split(' ')
const POTS = 'clay glass stone tin wicker cork oak slate copper linen'.split(' ')
const PRODUCTS = PLANTS.flatMap((plant) => POTS.map((pot) => `${plant} in ${pot}`))

const frame = (title, main) => `<title>${title}</title>
<header><nav aria-label=Site>${['Shop', 'Orders', 'Care guides', 'Account', 'Help'].map((name) => `<a href="#${name}">${name}</a>`).join(' ')}</nav></header>
<main><h1>${title}</h1>${main}</main>
<footer><p>Plants are sent on working days.</p><a href=#terms>Terms</a> <a href=#privacy>Privacy</a></footer>`

const table = (action) =>
  `<table><thead><tr><th>Product<th>Stock<th>Price<th></thead><tbody>${PRODUCTS.map(
    (name, n) => `<tr><td>${name}<td>${(n * 7) % 40}<td>${(4 + ((n * 13) % 30)).toFixed(2)}<td>${action}`,
  ).join('')}</table>`

export const ORDER = frame(
  'Order plants',
  `${table('<a href=#details>Details</a>')}
<form aria-label=Order onsubmit="event.preventDefault(); done.textContent = 'Order ' + (4000 + who.value.length) + ' placed, by ' + how.value; this.remove()">
<label>Name <input id=who></label> <label>Email <input type=email></label>
<label>Delivery <select id=how><option>Standard<option>Express</select></label>
<button type=button onclick="review.hidden = false">Review</button>
<section id=review hidden><p>Total 42.50</p><label><input type=checkbox required> I accept the terms</label> <button>Place order</button></section>
</form><p id=done role=status></p>`,
)

export const SIGN_UP = frame(
  'Open an account',
  `<form id=one onsubmit="event.preventDefault(); handle.value === 'ann' ? (fault.textContent = 'That name is taken. Try ann27.') : (this.hidden = true, two.hidden = false)">
<label>User name <input id=handle></label> <label>Email <input></label><p id=fault role=alert></p><button>Continue</button></form>
<form id=two hidden onsubmit="event.preventDefault(); this.hidden = true; done.textContent = 'Welcome, ' + handle.value">
<label>Street <input></label> <label>Town <input></label> <label>Country <select><option>Norway<option>Peru<option>Kenya</select></label>
<button>Open account</button></form><p id=done role=status></p>`,
)

export const TO_DO = frame(
  'Chores',
  `<form onsubmit="event.preventDefault(); add(chore.value); chore.value = ''"><label>New chore <input id=chore></label><button>Add</button></form>
<ul id=list onchange="tally()"></ul><p id=left></p><script>
const tally = () => (left.textContent = list.querySelectorAll(':not(:checked)[type]').length + ' chores left')
const add = (text) => (list.insertAdjacentHTML('beforeend', '<li><label><input type=checkbox>' + text + '</label> <button>Remove</button>'), tally())
;${JSON.stringify(PLANTS)}.forEach((plant) => add('Water the ' + plant))</script>`,
)

export const STOCK = frame(
  'Stock',
  `<p>Updated <span id=clock></span></p><label>Filter <input oninput="for (const row of document.querySelectorAll('tbody tr')) row.hidden = !row.textContent.includes(value)"></label>
${table(`<button onclick="row = this.closest('tr'); sure.showModal()">Delete</button>`)}
<dialog id=sure><p>Delete this product?</p><button onclick="sure.close()">Keep</button>
<button onclick="sure.close(); row.remove(); done.textContent = 'Deleted ' + row.cells[0].textContent">Yes, delete</button></dialog>
<p id=done role=status></p><script>setInterval(() => (clock.textContent = new Date().toISOString()), 200)</script>`,
)

/** What is wanted here is deep in the page and in its text, where no outline has it. */
export const GUIDE = frame(
  'Care guide',
  PRODUCTS.slice(0, 60)
    .map(
      (name, n) =>
        `<section><h2>${name}</h2><p>Keep it out of a draught, and turn it once a week so that it grows straight. Give it ${20 + n * 5} ml of water when the soil is dry.</p>
<button onclick="this.replaceWith('Feed ${name} every ${n + 3} days.')">Show feeding plan</button></section>`,
    )
    .join(''),
)
