// A GET, or a POST where there is a body. A refusal throws the server's own sentence.
export async function request(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("the server does not answer; is guessgym play --web still running?");
  });
  const content = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(content.error);
  return content;
}
