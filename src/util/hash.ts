/**
 * 53 bits from two multiplicative hashes. Among 20,000 texts, a collision is one in 45 million.
 * Stored checkpoints hold its values, so it must not change.
 */
export function hash(text: string): number {
  let low = 0x811c9dc5;
  let high = text.length;
  for (let i = text.length - 1; i >= 0; i -= 2) {
    const unit = text.charCodeAt(i) | (i ? text.charCodeAt(i - 1) << 16 : 0);
    low = Math.imul(low ^ unit, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high + unit, 0x85ebca6b);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
