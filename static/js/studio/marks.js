/** Paint ranges with the style `::highlight(name)`, in place of those that had it. */
export function mark(name, ranges, priority = 0) {
  if (ranges.length) CSS.highlights.set(name, Object.assign(new Highlight(...ranges), { priority }));
  else CSS.highlights.delete(name);
}
