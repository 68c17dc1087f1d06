import type { PairProperty, Property } from "../../observations/property.js";

export const worldProperties: Property[] = [];
export const worldPairProperties: PairProperty[] = [];
