const keys = new WeakMap();

/**
 * Give `parent` one child for each item, in order. A child whose item is unchanged stays where it is, and so keeps
 * the focus and a click that has begun.
 */
export function showEach(parent, items, build) {
  const spare = Map.groupBy(parent.children, (child) => keys.get(child));
  const children = items.map((item) => {
    const key = JSON.stringify(item);
    const child = spare.get(key)?.shift() ?? build(item);
    keys.set(child, key);
    return child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
  return children;
}
