console.log('first loaded');
export const rank = 1;
