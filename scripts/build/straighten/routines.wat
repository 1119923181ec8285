;; Go's routines for bytes take one byte a step, and wazero's memory.copy and memory.fill have a high fixed cost.
;; A function here replaces the one of the same name, which has the same type, or else is added to the module.
;; None of them traps unless the bytes that it was given reach past the end of memory.

;; Returns 1 if the n bytes at a and at b are equal, or else 0.
(func $memeqbody (param $wideA i64) (param $wideB i64) (param $wideN i64) (result i64)
  (local $a i32) (local $b i32) (local $n i32) (local $last i32)
  (local.set $a (i32.wrap_i64 (local.get $wideA)))
  (local.set $b (i32.wrap_i64 (local.get $wideB)))
  (local.set $n (i32.wrap_i64 (local.get $wideN)))
  (block $different
    (block $equal
      (br_if $equal (i32.eq (local.get $a) (local.get $b)))
      (br_if $equal (i32.eqz (local.get $n)))
      ;; Each size compares its start and its end, which may overlap.
      (if (i32.lt_u (local.get $n) (i32.const 4))
        (then
          (br_if $different (i32.ne (i32.load8_u (local.get $a)) (i32.load8_u (local.get $b))))
          (br_if $equal (i32.eq (local.get $n) (i32.const 1)))
          (local.set $last (i32.sub (local.get $n) (i32.const 2)))
          (return (i64.extend_i32_u (i32.eq
            (i32.load16_u (i32.add (local.get $a) (local.get $last)))
            (i32.load16_u (i32.add (local.get $b) (local.get $last))))))))
      (if (i32.lt_u (local.get $n) (i32.const 8))
        (then
          (br_if $different (i32.ne (i32.load (local.get $a)) (i32.load (local.get $b))))
          (local.set $last (i32.sub (local.get $n) (i32.const 4)))
          (return (i64.extend_i32_u (i32.eq
            (i32.load (i32.add (local.get $a) (local.get $last)))
            (i32.load (i32.add (local.get $b) (local.get $last))))))))
      (if (i32.le_u (local.get $n) (i32.const 16))
        (then
          (br_if $different (i64.ne (i64.load (local.get $a)) (i64.load (local.get $b))))
          (local.set $last (i32.sub (local.get $n) (i32.const 8)))
          (return (i64.extend_i32_u (i64.eq
            (i64.load (i32.add (local.get $a) (local.get $last)))
            (i64.load (i32.add (local.get $b) (local.get $last))))))))
      (loop $next
        (br_if $different (v128.any_true (v128.xor (v128.load (local.get $a)) (v128.load (local.get $b)))))
        (local.set $a (i32.add (local.get $a) (i32.const 16)))
        (local.set $b (i32.add (local.get $b) (i32.const 16)))
        (local.set $n (i32.sub (local.get $n) (i32.const 16)))
        (br_if $next (i32.gt_u (local.get $n) (i32.const 16))))
      (local.set $last (i32.sub (local.get $n) (i32.const 16)))
      (br_if $different (v128.any_true (v128.xor
        (v128.load (i32.add (local.get $a) (local.get $last)))
        (v128.load (i32.add (local.get $b) (local.get $last)))))))
    (return (i64.const 1)))
  (i64.const 0))

;; Returns the difference of the first of n bytes that differ at a and b, or 0.
(func $memcmp (param $a i32) (param $b i32) (param $n i32) (result i32)
  (local $bits i64) (local $difference i32)
  (block $tail
    (loop $next
      (br_if $tail (i32.lt_u (local.get $n) (i32.const 8)))
      (local.set $bits (i64.xor (i64.load (local.get $a)) (i64.load (local.get $b))))
      (if (i64.eqz (local.get $bits))
        (then
          (local.set $a (i32.add (local.get $a) (i32.const 8)))
          (local.set $b (i32.add (local.get $b) (i32.const 8)))
          (local.set $n (i32.sub (local.get $n) (i32.const 8)))
          (br $next))))
    ;; The lowest bit that differs is in the first byte that does.
    (local.set $n (i32.shr_u (i32.wrap_i64 (i64.ctz (local.get $bits))) (i32.const 3)))
    (return (i32.sub
      (i32.load8_u (i32.add (local.get $a) (local.get $n)))
      (i32.load8_u (i32.add (local.get $b) (local.get $n))))))
  (block $done
    (loop $next
      (br_if $done (i32.eqz (local.get $n)))
      (local.set $difference (i32.sub (i32.load8_u (local.get $a)) (i32.load8_u (local.get $b))))
      (local.set $a (i32.add (local.get $a) (i32.const 1)))
      (local.set $b (i32.add (local.get $b) (i32.const 1)))
      (local.set $n (i32.sub (local.get $n) (i32.const 1)))
      (br_if $next (i32.eqz (local.get $difference)))))
  (local.get $difference))

;; Returns the address of the first c in the n bytes at s, or 0.
;; It reads whole aligned vectors. One that holds a byte of s lies in memory, whose size is a multiple of 16.
(func $memchr (param $s i32) (param $c i32) (param $n i32) (result i32)
  (local $wanted v128) (local $at i32) (local $matches i32)
  (block $absent
    (br_if $absent (i32.eqz (local.get $n)))
    (local.set $wanted (i8x16.splat (local.get $c)))
    (local.set $at (i32.and (local.get $s) (i32.const -16)))
    ;; One bit for each byte, without those before s.
    (local.set $matches (i32.and
      (i8x16.bitmask (i8x16.eq (v128.load (local.get $at)) (local.get $wanted)))
      (i32.shl (i32.const -1) (i32.and (local.get $s) (i32.const 15)))))
    (if (i32.eqz (local.get $matches))
      (then
        (loop $next
          (local.set $at (i32.add (local.get $at) (i32.const 16)))
          (br_if $absent (i32.ge_u (i32.sub (local.get $at) (local.get $s)) (local.get $n)))
          (local.set $matches (i8x16.bitmask (i8x16.eq (v128.load (local.get $at)) (local.get $wanted))))
          (br_if $next (i32.eqz (local.get $matches))))))
    (local.set $at (i32.add (local.get $at) (i32.ctz (local.get $matches))))
    (br_if $absent (i32.ge_u (i32.sub (local.get $at) (local.get $s)) (local.get $n)))
    (return (local.get $at)))
  (i32.const 0))

;; This stands alone because a function that holds memory.copy saves eight vector registers each time it is entered.
(func $cordon:copyLong (param $to i32) (param $from i32) (param $n i32)
  (memory.copy (local.get $to) (local.get $from) (local.get $n)))

;; Does what memory.copy does. It reads all of a short source before it writes, so the two may overlap.
(func $cordon:copy (param $to i32) (param $from i32) (param $n i32)
  (local $last i32) (local $tail i64) (local $second v128) (local $third v128) (local $fourth v128)
  (if (i32.lt_u (local.get $n) (i32.const 4))
    (then
      (if (i32.eqz (local.get $n)) (then (return)))
      (if (i32.eq (local.get $n) (i32.const 1))
        (then
          (i64.store8 (local.get $to) (i64.load8_u (local.get $from)))
          (return)))
      (local.set $last (i32.sub (local.get $n) (i32.const 2)))
      (local.set $tail (i64.load16_u (i32.add (local.get $from) (local.get $last))))
      (i64.store8 (local.get $to) (i64.load8_u (local.get $from)))
      (i64.store16 (i32.add (local.get $to) (local.get $last)) (local.get $tail))
      (return)))
  (if (i32.lt_u (local.get $n) (i32.const 8))
    (then
      (local.set $last (i32.sub (local.get $n) (i32.const 4)))
      (local.set $tail (i64.load32_u (i32.add (local.get $from) (local.get $last))))
      (i64.store32 (local.get $to) (i64.load32_u (local.get $from)))
      (i64.store32 (i32.add (local.get $to) (local.get $last)) (local.get $tail))
      (return)))
  (if (i32.le_u (local.get $n) (i32.const 16))
    (then
      (local.set $last (i32.sub (local.get $n) (i32.const 8)))
      (local.set $tail (i64.load (i32.add (local.get $from) (local.get $last))))
      (i64.store (local.get $to) (i64.load (local.get $from)))
      (i64.store (i32.add (local.get $to) (local.get $last)) (local.get $tail))
      (return)))
  (if (i32.le_u (local.get $n) (i32.const 32))
    (then
      (local.set $last (i32.sub (local.get $n) (i32.const 16)))
      (local.set $second (v128.load (i32.add (local.get $from) (local.get $last))))
      (v128.store (local.get $to) (v128.load (local.get $from)))
      (v128.store (i32.add (local.get $to) (local.get $last)) (local.get $second))
      (return)))
  (if (i32.le_u (local.get $n) (i32.const 64))
    (then
      (local.set $last (i32.sub (local.get $n) (i32.const 32)))
      (local.set $fourth (v128.load offset=16 (i32.add (local.get $from) (local.get $last))))
      (local.set $third (v128.load (i32.add (local.get $from) (local.get $last))))
      (local.set $second (v128.load offset=16 (local.get $from)))
      (v128.store (local.get $to) (v128.load (local.get $from)))
      (v128.store offset=16 (local.get $to) (local.get $second))
      (v128.store (i32.add (local.get $to) (local.get $last)) (local.get $third))
      (v128.store offset=16 (i32.add (local.get $to) (local.get $last)) (local.get $fourth))
      (return)))
  (call $cordon:copyLong (local.get $to) (local.get $from) (local.get $n)))

;; Sets n bytes to zero.
(func $cordon:clear (param $to i32) (param $n i32)
  (local $last i32) (local $zeros v128)
  (if (i32.lt_u (local.get $n) (i32.const 8))
    (then
      (loop $next
        (if (i32.eqz (local.get $n)) (then (return)))
        (local.set $n (i32.sub (local.get $n) (i32.const 1)))
        (i64.store8 (i32.add (local.get $to) (local.get $n)) (i64.const 0))
        (br $next))))
  (if (i32.le_u (local.get $n) (i32.const 16))
    (then
      (i64.store (local.get $to) (i64.const 0))
      (i64.store (i32.sub (i32.add (local.get $to) (local.get $n)) (i32.const 8)) (i64.const 0))
      (return)))
  (if (i32.le_u (local.get $n) (i32.const 64))
    (then
      (local.set $last (i32.sub (i32.add (local.get $to) (local.get $n)) (i32.const 16)))
      (v128.store (local.get $to) (local.get $zeros))
      (v128.store (local.get $last) (local.get $zeros))
      (if (i32.gt_u (local.get $n) (i32.const 32))
        (then
          (v128.store offset=16 (local.get $to) (local.get $zeros))
          (v128.store (i32.sub (local.get $last) (i32.const 16)) (local.get $zeros))))
      (return)))
  (local.set $last (i32.sub (i32.add (local.get $to) (local.get $n)) (i32.const 64)))
  (loop $next
    (v128.store offset=48 (local.get $to) (local.get $zeros))
    (v128.store offset=32 (local.get $to) (local.get $zeros))
    (v128.store offset=16 (local.get $to) (local.get $zeros))
    (v128.store (local.get $to) (local.get $zeros))
    (local.set $to (i32.add (local.get $to) (i32.const 64)))
    (br_if $next (i32.lt_u (local.get $to) (local.get $last))))
  (v128.store offset=48 (local.get $last) (local.get $zeros))
  (v128.store offset=32 (local.get $last) (local.get $zeros))
  (v128.store offset=16 (local.get $last) (local.get $zeros))
  (v128.store (local.get $last) (local.get $zeros)))
