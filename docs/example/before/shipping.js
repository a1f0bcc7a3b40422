export function shippingCost(total, express) {
  if (total > 100) return 0;
  return express ? 10 : 5;
}
