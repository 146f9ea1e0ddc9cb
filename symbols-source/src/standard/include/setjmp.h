#pragma once
typedef long jmp_buf[25];
