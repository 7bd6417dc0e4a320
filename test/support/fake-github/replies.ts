export const ok = (body, status = 200) => ({ status, body });

export function failure(status, message, detail) {
  const errors = detail && { errors: [{ code: 'custom', message: detail }] };
  return { status, body: { message, ...errors } };
}

export const notFound = failure(404, 'Not Found');

/** One page of a list. `wrap` puts it inside the object that some endpoints answer with. */
export function page(github, { path, query }, items, wrap = (found) => found) {
  const size = Math.min(Number(query.per_page ?? 30), github.pageSize);
  const number = Number(query.page ?? 1);
  if (number > github.deepestPage && query.after !== `cursor-${number}`)
    return failure(422, 'Pagination with the page parameter is not supported for large datasets');
  const cursor = path.endsWith('/issues') && { after: `cursor-${number + 1}` };
  const next = `<${github.url}${path}?${new URLSearchParams({ ...query, page: number + 1, ...cursor })}>; rel="next"`;
  return {
    ...ok(wrap(items.slice((number - 1) * size, number * size))),
    headers: items.length > number * size ? { link: next } : {},
  };
}

/** Replies for the `before` and `after` hooks. */
export const failures = {
  serverError: failure(502, 'Server Error'),
  expiredToken: failure(401, 'Bad credentials'),
  freePlan: failure(403, 'Upgrade to GitHub Pro or make this repository public to enable this feature.'),
  actionsMayNotOpenPulls: failure(403, 'GitHub Actions is not permitted to create or approve pull requests.'),
  rateLimit: (seconds = 0, status = 403) => ({
    ...failure(status, 'You have exceeded a secondary rate limit.'),
    headers: { 'retry-after': String(seconds) },
  }),
  spentAllowance: (seconds = 0) => ({
    ...failure(403, 'API rate limit exceeded'),
    headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.floor(Date.now() / 1000) + seconds) },
  }),
};

/** A hook that gives `reply` (or calls it) for the first `times` requests of one operation. */
export function once(operation, reply, times = 1) {
  let left = times;
  return (request, original) => {
    if (request.operation !== operation || left-- <= 0) return undefined;
    return typeof reply === 'function' ? reply(request, original) : reply;
  };
}
