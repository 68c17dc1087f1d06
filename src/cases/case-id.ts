const DIGITS = "0123456789abcdef";
const DIGIT_VALUES = Int8Array.from({ length: 128 }, (_, code) => DIGITS.indexOf(String.fromCharCode(code)));
const hexCode = (bits: number, shift: number) => DIGITS.charCodeAt((bits >>> shift) & 15);

/** "c_" and eight hexadecimal digits, made in one piece since joining strings would cost more than the hashing. */
export function caseId(bits: number): string {
  // biome-ignore format: the digits in order
  return String.fromCharCode(
    99, 95, hexCode(bits, 28), hexCode(bits, 24), hexCode(bits, 20), hexCode(bits, 16),
    hexCode(bits, 12), hexCode(bits, 8), hexCode(bits, 4), hexCode(bits, 0),
  );
}

/** The bits that `caseId` made this id from. Undefined for any other id. */
export function caseIdBits(id: string): number | undefined {
  if (id.length !== 10 || !id.startsWith("c_")) return undefined;
  let bits = 0;
  for (let at = 2; at < id.length; at++) {
    const digit = DIGIT_VALUES[id.charCodeAt(at)] ?? -1;
    if (digit < 0) return undefined;
    bits = bits * 16 + digit;
  }
  return bits;
}
