/** The plan with all that a failure doesn't need taken out. */
export async function simplify(plan, stillFails) {
  const root = JSON.parse(JSON.stringify(plan));
  const visit = async (holder) => {
    let changed = false;
    for (const key of Object.keys(holder).reverse()) {
      const value = holder[key];
      if (Array.isArray(holder)) holder.splice(Number(key), 1);
      else delete holder[key];
      // A serial is a name, and without one a call would fail for another reason.
      if (key !== 'serial' && (await stillFails(root))) {
        changed = true;
        continue;
      }
      if (Array.isArray(holder)) holder.splice(Number(key), 0, value);
      else Object.defineProperty(holder, key, { value, ...PLAIN });
      if (value && typeof value === 'object') changed = (await visit(value)) || changed;
    }
    return changed;
  };
  while (await visit(root));
  return root;
}

const PLAIN = { enumerable: true, writable: true, configurable: true };
