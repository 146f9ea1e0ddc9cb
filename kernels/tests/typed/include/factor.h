#pragma once
// In Latin-1: André
enum { FACTOR = 1000 };
