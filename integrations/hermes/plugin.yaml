name: memwell
version: 0.1.0
description: "Memwell: recalls before each prompt, and stores every turn"
