export const rates = Array.from({ length: 100 }, (_, band) => ({ band, percent: band / 4 }));
