/** Names match whatever their letter case, underscores and hyphens. */
export function folded(name: string): string {
  return name.replace(/[_-]/g, "").toLowerCase();
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(
        Math.min(
          (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1),
          (row[j + 1] ?? 0) + 1,
          (next[j] ?? 0) + 1,
        ),
      );
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

/** Such as `; did you mean "position"?`. Empty if no name is near. */
export function hintFor(given: string, names: Iterable<string>): string {
  let hint = "";
  let nearest = given.length > 64 ? 0 : Math.ceil(given.length / 3) + 1;
  for (const name of nearest > 0 ? names : []) {
    const distance = editDistance(folded(given), folded(name));
    if (distance >= nearest) continue;
    nearest = distance;
    hint = `; did you mean "${name}"?`;
  }
  return hint;
}
