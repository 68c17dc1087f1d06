import { base } from "./styles/base.js";
import { charts } from "./styles/charts.js";
import { findings } from "./styles/findings.js";
import { forms } from "./styles/forms.js";
import { lives } from "./styles/lives.js";
import { parts } from "./styles/parts.js";
import { shell } from "./styles/shell.js";

export const stylesWithoutLives = [base, shell, parts, forms, findings, charts].join("");
export const stylesheet = stylesWithoutLives + lives;
