// Small helpers. Text only ever enters the page as text nodes, so a name cannot become markup.

export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export function button(className, onPress, ...children) {
  const element = make("button", className, ...children);
  element.type = "button";
  element.addEventListener("click", onPress);
  return element;
}

export function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

// Rewriting equal text would make a screen reader say it again.
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setClasses(element, classes) {
  for (const [name, on] of Object.entries(classes)) element.classList.toggle(name, Boolean(on));
}

export function bar(share) {
  const element = make("span", "bar", make("i"));
  element.style.setProperty("--share", share);
  return element;
}

// A reply comes at any moment, so it takes the focus only from nothing or from a spent button.
export function offerFocus(element) {
  if (document.activeElement.matches("body, [aria-disabled=true]")) element.focus({ preventScroll: true });
}

export function figure(number) {
  return number.toLocaleString("en");
}
