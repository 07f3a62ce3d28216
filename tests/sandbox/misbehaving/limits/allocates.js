// verdict: memory
for (const kept = []; ; ) kept.push(new Array(1e6).fill(0.5));
