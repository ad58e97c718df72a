const MAX_CALL_ID = 40;
const MAX_TOOL_NAME = 64;

/** Hands out names that providers accept, each once, and as near to the wanted one as it can. */
class UniqueNames {
  private readonly taken = new Set<string>();
  private suffix = 1;

  constructor(private readonly maxLength: number) {}

  claim(wanted: string): string {
    const base = toValidName(wanted, this.maxLength);
    let name = base;
    // Authors key objects by these names, where `__proto__` and its like would not behave.
    while (this.taken.has(name) || name in Object.prototype) {
      const suffix = `_${++this.suffix}`;
      name = base.slice(0, this.maxLength - suffix.length) + suffix;
    }
    this.taken.add(name);
    return name;
  }
}

export const uniqueCallIds = (): UniqueNames => new UniqueNames(MAX_CALL_ID);
export const uniqueToolNames = (): UniqueNames => new UniqueNames(MAX_TOOL_NAME);

export function toValidName(name: string, maxLength = MAX_TOOL_NAME): string {
  return name.slice(0, maxLength).replace(/[^\w-]/g, '_') || 'unnamed';
}
