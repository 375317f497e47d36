/* What the whole page does: marking the section in view, and unfolding tables for print. */
/* exported byId, make */
"use strict";

/**
 * The element with this id, which the template has made of this kind.
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${id}`);
  return element;
}

/**
 * A new element. Strings among its children become text, never markup.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function followScrolling() {
  const mark = (/** @type {IntersectionObserverEntry[]} */ changes) => {
    for (const { target, isIntersecting } of changes) {
      const link = document.querySelector(`nav a[href="#${target.id}"]`);
      if (isIntersecting) link?.setAttribute("aria-current", "true");
      else link?.removeAttribute("aria-current");
    }
  };
  const observer = new IntersectionObserver(mark, { rootMargin: "-20% 0px -79% 0px" });
  document.querySelectorAll("main > section").forEach((section) => observer.observe(section));
}

function unfoldForPrint() {
  // Long tables stay as the reader left them, so that a printout is not mostly rows.
  const MOST_ROWS = 40;
  /** @type {HTMLDetailsElement[]} */
  let unfolded = [];
  addEventListener("beforeprint", () => {
    const all = [...document.querySelectorAll("details")];
    unfolded = all.filter((table) => !table.open && table.querySelectorAll("tbody tr").length <= MOST_ROWS);
    for (const table of unfolded) table.open = true;
  });
  addEventListener("afterprint", () => {
    for (const table of unfolded) table.open = false;
  });
}

followScrolling();
unfoldForPrint();
