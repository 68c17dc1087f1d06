export const isSuccess = (status: number) => status >= 200 && status < 300;

/** 401 is what a bad signature calls for, and 400 is what Stripe's own examples answer. */
export const isRefusal = (status: number) => status === 400 || status === 401;
