let run = null;

// A GET, or a POST where there is a body. A refusal throws the server's own sentence, with its
// `status`. An error with no status leaves it open whether the server did what was asked.
export async function request(path, body, signal) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  };
  let response, content;
  try {
    response = await fetch(`/api/${path}`, options);
    content = await response.json();
  } catch {
    signal?.throwIfAborted();
    throw new Error("the server does not answer; is guessgym play --web still running?");
  }
  const answering = response.headers.get("Guessgym-Run");
  run ??= answering;
  if (answering && answering !== run) {
    // The server has restarted, perhaps with other letters or cards.
    location.reload();
    await new Promise(() => {});
  }
  if (!response.ok) throw Object.assign(new Error(content.error), { status: response.status });
  return content;
}

export const MS_BETWEEN_TRIES = 1500;
