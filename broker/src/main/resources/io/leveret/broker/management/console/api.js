// The way to the HTTP API. The token lives in this tab alone, and no cookie is ever set.

export const session = { user: null, vhosts: [], vhost: sessionStorage.getItem('vhost') ?? '' };

/** Builds a path, with each inserted name encoded. */
export const path = (parts, ...names) =>
  String.raw({ raw: parts }, ...names.map(name => encodeURIComponent(name)));

/** The path of a listing, in the chosen vhost if there is one. */
export const scoped = kind => kind + (session.vhost ? path`/${session.vhost}` : '');

export const exchangeName = name => name || 'amq.default';

export const may = (...tags) => [...tags, 'administrator'].some(tag => session.user.tags.includes(tag));

/** Gives the answer's text. A string or a file is sent as it is, and anything else as JSON. */
export async function request(method, resource, body, authorization) {
  // A browser drops such a name from the path, and would act on something else.
  if (/\/\.\.?(\/|\?|$)/.test(resource)) throw new Error('A browser cannot ask for the name "." or "..". Use the command line.');
  const response = await fetch(`api/${resource}`, {
    method,
    headers: {
      authorization: authorization ?? `Bearer ${sessionStorage.getItem('token')}`,
      'content-type': 'application/json',
    },
    body: typeof body === 'string' || body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error('The broker cannot be reached.');
  });
  if (response.ok) return response.text();
  const { error, reason } = await response.json().catch(() => ({ reason: response.statusText }));
  if (error === 'not_authorized' && !authorization) forget();
  const failure = new Error(error === 'not_authorized' ? 'The login was refused.' : reason);
  throw Object.assign(failure, { code: error, status: response.status });
}

// A number past 2^53, such as an id in a header, would be shown rounded.
const exact = (key, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) && context ? JSON.rawJSON(context.source) : value;

export const parse = text => JSON.parse(text, exact);

export const api = async (...call) => parse((await request(...call)) || 'null');

export const get = resource => api('GET', resource);

export async function logIn(user, password) {
  const bytes = new TextEncoder().encode(`${user}:${password}`);
  const { token } = await api('POST', 'login', {}, `Basic ${btoa(String.fromCharCode(...bytes))}`);
  sessionStorage.setItem('token', token);
}

export function forget() {
  sessionStorage.clear();
  location.reload();
}
