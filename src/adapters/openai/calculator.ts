/** A fraction, with a positive denominator. Floats would turn an exact half into 0.49999. */
type Ratio = [numerator: bigint, denominator: bigint];

const EXPRESSION_LENGTH_MAX = 1000;
const DIGITS = 12;

/** Works out + - * / and brackets exactly, to twelve decimal places. Throws a sentence for the model to read. */
export function calculate(expression: string): string {
  if (expression.length > EXPRESSION_LENGTH_MAX) throw new Error(`Use at most ${EXPRESSION_LENGTH_MAX} characters.`);
  const tokens: string[] = expression.match(/\d*\.?\d+|\S/g) ?? [];
  const unexpected = (token: string | undefined) =>
    new Error(`Unexpected ${token ? `"${token}"` : "end"}: use only numbers, + - * / and brackets.`);

  function sum(): Ratio {
    let [a, b] = product();
    while (tokens[0] === "+" || tokens[0] === "-") {
      const sign = tokens.shift() === "+" ? 1n : -1n;
      const [c, d] = product();
      [a, b] = [a * d + sign * c * b, b * d];
    }
    return [a, b];
  }

  function product(): Ratio {
    let [a, b] = factor();
    while (tokens[0] === "*" || tokens[0] === "/") {
      const dividing = tokens.shift() === "/";
      const [c, d] = factor();
      if (dividing && c === 0n) throw new Error("Division by zero.");
      [a, b] = !dividing ? [a * c, b * d] : c < 0n ? [-a * d, -b * c] : [a * d, b * c];
    }
    return [a, b];
  }

  function factor(): Ratio {
    const token = tokens.shift();
    if (token === "-") {
      const [a, b] = factor();
      return [-a, b];
    }
    if (token === "(") {
      const inner = sum();
      if (tokens[0] !== ")") throw unexpected(tokens[0]);
      tokens.shift();
      return inner;
    }
    if (!token || !/\d/.test(token)) throw unexpected(token);
    const [whole, fraction = ""] = token.split(".");
    return [BigInt(whole + fraction), 10n ** BigInt(fraction.length)];
  }

  const [a, b] = sum();
  if (tokens.length > 0) throw unexpected(tokens[0]);
  const digits = String(((a < 0n ? -a : a) * 10n ** BigInt(DIGITS)) / b).padStart(DIGITS + 1, "0");
  return `${a < 0n ? "-" : ""}${digits.slice(0, -DIGITS)}${`.${digits.slice(-DIGITS)}`.replace(/\.?0*$/, "")}`;
}
