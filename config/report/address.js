// The report's one script. The address says what is shown: #issue-21/round-2?open=round-2/reviewer-1.prompt.md
// Without scripts, every page is shown, one below the other.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const startsOpen = new Set(all('details[open]'));
let current;

/** Unique within its page. */
function nameOf(fold) {
  const part = fold.closest('.part')?.id.split('/').at(-1);
  return part ? `${part}/${fold.dataset.name}` : fold.dataset.name;
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function show() {
  const [place, query] = location.hash.slice(1).split('?');
  const wanted = new URLSearchParams(query);
  const target = document.getElementById(decoded(place));
  const page = target?.closest('.page') ?? document.querySelector('.page');
  const part = target?.closest('.part') ?? page.querySelector('.part.first');
  current = { place, page };
  document.title = page.dataset.title;
  document.querySelector('.unknown').hidden = Boolean(target) || !place;
  for (const other of all('.page')) other.hidden = other !== page;
  for (const other of all('.part', page)) other.hidden = other !== part;
  for (const tab of all('.tabs a', page)) tab.ariaCurrent = String(tab.getAttribute('href') === `#${part?.id}`);
  for (const fold of all('details', page))
    fold.open = startsOpen.has(fold) !== wanted.has(startsOpen.has(fold) ? 'closed' : 'open', nameOf(fold));

  // Where the reader has been before, the browser knows how far they had scrolled.
  if (history.state) return;
  history.replaceState('seen', '');
  const opened = all('details[open]', page).findLast((fold) => !startsOpen.has(fold));
  (opened ?? target ?? page).scrollIntoView();
  (target ?? page).focus({ preventScroll: true });
}

function noteFolds() {
  const changed = all('details', current.page).filter((fold) => fold.open !== startsOpen.has(fold));
  const query = String(new URLSearchParams(changed.map((fold) => [fold.open ? 'open' : 'closed', nameOf(fold)])));
  if (query || location.hash.includes('?'))
    history.replaceState('seen', '', `#${current.place}${query && `?${query.replaceAll('%2F', '/')}`}`);
}

addEventListener('hashchange', show);
addEventListener('toggle', noteFolds, { capture: true });
show();
