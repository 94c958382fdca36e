export const n = (count: number) => count.toLocaleString("zh-CN");
