export function shippingCost(total, express) {
  if (total < 0) {
    throw new RangeError('The total cannot be negative');
  }
  if (total >= 50) return 0;
  return express ? 10 : 5;
}
