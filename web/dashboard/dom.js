/** @typedef {Node | string | null} Content Strings become text, never markup. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...Content} content
 */
export function make(tag, classes = "", ...content) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...content.filter((part) => part !== null));
  return element;
}

/**
 * Text that may be cut short, and is whole in its tooltip.
 * @param {string} classes
 * @param {string} text
 */
export function clipped(classes, text) {
  return Object.assign(make("span", `clipped ${classes}`, text), { title: text });
}

/**
 * Replaces only the children that differ, so that a selection or a tooltip outlasts a refresh.
 * @param {Element} parent
 * @param {...Content} content
 */
export function show(parent, ...content) {
  const fresh = [...make("div", "", ...content).childNodes];
  fresh.forEach((node, i) => {
    const old = parent.childNodes[i];
    if (!old) parent.append(node);
    else if (!old.isEqualNode(node)) old.replaceWith(node);
  });
  while (parent.childNodes.length > fresh.length) parent.lastChild?.remove();
}

/**
 * @param {string} label
 * @param {() => void} onClick
 */
export function button(label, onClick) {
  return Object.assign(make("button", "", label), { type: "button", onclick: onClick });
}

/** A row of buttons, of which one is pressed. */
export class Choice {
  /**
   * @param {string} name
   * @param {Record<string, string>} labels By value.
   * @param {(value: string) => void} onChoose
   */
  constructor(name, labels, onChoose) {
    this.buttons = Object.entries(labels).map(([value, label]) =>
      Object.assign(button(label, () => onChoose(value)), { value }));
    this.element = Object.assign(make("div", "choice", ...this.buttons), { role: "group", ariaLabel: name });
  }

  /** @param {string} value */
  press(value) {
    for (const one of this.buttons) one.ariaPressed = String(one.value === value);
  }
}
