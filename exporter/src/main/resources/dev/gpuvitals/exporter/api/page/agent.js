const PATIENCE_MS = 5000;

/** Reads a route of the API. The URL is relative, so a proxy may serve the page under any prefix. */
export async function ask(route, patienceMs = PATIENCE_MS) {
  let response;
  try {
    response = await fetch(`api/v1/${route}`, {signal: AbortSignal.timeout(patienceMs)});
  } catch (failure) {
    throw new Error(failure.name === 'TimeoutError' ? `no answer in ${patienceMs / 1000} s` : 'no connection');
  }
  if (!response.ok) {
    const body = await response.json().catch(() => ({}));
    throw new Error(body.error ?? `HTTP status ${response.status}`);
  }
  return response.json();
}
