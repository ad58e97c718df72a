export const howToRepeat = (property, seed) =>
  `To see the smallest plan that fails: npm run test:many -- 1 --from ${seed} --property ${property}`;
