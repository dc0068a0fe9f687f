class Product {
  constructor(sku) {
    this.sku = sku;
    this.description = Buffer.alloc(400, `All about ${sku}. `).toString();
    this.photo = Buffer.alloc(600);
  }
}

const catalog = new Map(Array.from({ length: 3000 }, (_, i) => [`sku-${i}`, new Product(`sku-${i}`)]));
const pageCache = new Map();

function renderProduct(product) {
  if (!pageCache.has(product.sku)) pageCache.set(product.sku, ['<h1>', product.sku, '</h1>', product.description.repeat(4)].join(''));
  if (pageCache.size > 900) pageCache.delete(pageCache.keys().next().value);
  return pageCache.get(product.sku);
}

module.exports = { catalog, renderProduct };
