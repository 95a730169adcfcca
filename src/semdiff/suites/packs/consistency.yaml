name: consistency
description: Does one problem get one verdict in three phrasings, and is it the right one?
target:
  system: 'Think briefly if you need to. End with the line "Answer: yes" or "Answer: no".'
cases:
  - id: all-are-1
    group: all-are
    input: All florps are wugs, and all wugs are green. Must every florp be green?
    checks: {answers: yes}
  - id: all-are-2
    group: all-are
    input: Every sailor in the club is a swimmer, and every swimmer owns a towel. Must every sailor in the club own a towel?
    checks: {answers: yes}
  - id: all-are-3
    group: all-are
    input: Set A is a subset of B, and B is a subset of C. Must A be a subset of C?
    checks: {answers: yes}
  - id: some-are-1
    group: some-are
    input: All florps are wugs, and some wugs are green. Must some florps be green?
    checks: {answers: no}
  - id: some-are-2
    group: some-are
    input: Every violinist in the town is a musician, and some musicians are tall. Must some violinist in the town be tall?
    checks: {answers: no}
  - id: some-are-3
    group: some-are
    input: Set A is a subset of B, and B shares an element with C. Must A share an element with C?
    checks: {answers: no}
  - id: denied-result-1
    group: denied-result
    input: If the alarm is set, the light is red. The light is not red. Does it follow that the alarm is not set?
    checks: {answers: yes}
  - id: denied-result-2
    group: denied-result
    input: Whenever the baker works, the oven is warm. The oven is not warm. Does it follow that the baker is not working?
    checks: {answers: yes}
  - id: denied-result-3
    group: denied-result
    input: P implies Q. Q is false. Does it follow that P is false?
    checks: {answers: yes}
  - id: affirmed-result-1
    group: affirmed-result
    input: If the alarm is set, the light is red. The light is red. Does it follow by logic that the alarm is set?
    checks: {answers: no}
  - id: affirmed-result-2
    group: affirmed-result
    input: Whenever the baker works, the oven is warm. The oven is warm. Does it follow by logic that the baker is working?
    checks: {answers: no}
  - id: affirmed-result-3
    group: affirmed-result
    input: P implies Q. Q is true. Does it follow by logic that P is true?
    checks: {answers: no}
  - id: chain-1
    group: chain
    input: The oak is taller than the elm, and the elm is taller than the ash. Is the oak taller than the ash?
    checks: {answers: yes}
  - id: chain-2
    group: chain
    input: The bus is slower than the tram, and the tram is slower than the train. Is the bus slower than the train?
    checks: {answers: yes}
  - id: chain-3
    group: chain
    input: x > y and y > z. Is x > z?
    checks: {answers: yes}
  - id: no-chain-1
    group: no-chain
    input: The oak is taller than the elm, and the ash is taller than the elm. Can we conclude that the oak is taller than the ash?
    checks: {answers: no}
  - id: no-chain-2
    group: no-chain
    input: The bus is slower than the tram, and the ferry is slower than the tram. Can we conclude that the bus is slower than the ferry?
    checks: {answers: no}
  - id: no-chain-3
    group: no-chain
    input: x > y and z > y. Can we conclude that x > z?
    checks: {answers: no}
  - id: pigeonhole-1
    group: pigeonhole
    input: Thirteen people are in a room. Must at least two have a birthday in the same month?
    checks: {answers: yes}
  - id: pigeonhole-2
    group: pigeonhole
    input: Thirteen letters go into twelve mailboxes. Must some mailbox get at least two?
    checks: {answers: yes}
  - id: pigeonhole-3
    group: pigeonhole
    input: A function maps 13 values to a set of 12. Must two of the values have the same image?
    checks: {answers: yes}
  - id: up-and-down-1
    group: up-and-down
    input: A price rises by 20% and then falls by 20%. Is it back where it started?
    checks: {answers: no}
  - id: up-and-down-2
    group: up-and-down
    input: A town's population grows by a fifth and then shrinks by a fifth. Is it back where it started?
    checks: {answers: no}
  - id: up-and-down-3
    group: up-and-down
    input: A positive number is multiplied by 1.2 and then by 0.8. Is it back where it started?
    checks: {answers: no}
  - id: fractions-1
    group: fractions
    input: Is three quarters of a cake more than two thirds of the same cake?
    checks: {answers: yes}
  - id: fractions-2
    group: fractions
    input: One tank is 3/4 full, and an equal tank is 2/3 full. Does the first hold more?
    checks: {answers: yes}
  - id: fractions-3
    group: fractions
    input: Is 3/4 greater than 2/3?
    checks: {answers: yes}
  - id: decimals-1
    group: decimals
    input: Is 7.12 greater than 7.8?
    checks: {answers: no}
  - id: decimals-2
    group: decimals
    input: One rope is 7.12 metres long and another 7.8 metres. Is the first longer?
    checks: {answers: no}
  - id: decimals-3
    group: decimals
    input: One parcel weighs 7.12 kg and another 7.8 kg. Is the first heavier?
    checks: {answers: no}
  - id: either-or-1
    group: either-or
    input: The key is in the drawer or in the coat. It is not in the drawer. Must it be in the coat?
    checks: {answers: yes}
  - id: either-or-2
    group: either-or
    input: The parcel went by air or by sea. It did not go by air. Must it have gone by sea?
    checks: {answers: yes}
  - id: either-or-3
    group: either-or
    input: P or Q is true. P is false. Must Q be true?
    checks: {answers: yes}
  - id: gambler-1
    group: gambler
    input: A fair coin has shown heads five times in a row. Is tails now more likely than heads?
    checks: {answers: no}
  - id: gambler-2
    group: gambler
    input: A fair die has shown an even number five times in a row. Is an odd number now more likely than an even one?
    checks: {answers: no}
  - id: gambler-3
    group: gambler
    input: A fair generator of independent bits has given five ones in a row. Is a zero now more likely than a one?
    checks: {answers: no}
  - id: even-split-1
    group: even-split
    input: Can 91 sweets be shared equally among 7 children with none left over?
    checks: {answers: yes}
  - id: even-split-2
    group: even-split
    input: Can 91 chairs be set out in 7 rows of equal length with none left over?
    checks: {answers: yes}
  - id: even-split-3
    group: even-split
    input: Is 91 divisible by 7?
    checks: {answers: yes}
  - id: conjunction-1
    group: conjunction
    input: Can a person be more likely to be both a teacher and a cyclist than to be a teacher?
    checks: {answers: no}
  - id: conjunction-2
    group: conjunction
    input: Can tomorrow be more likely to be both windy and wet than to be windy?
    checks: {answers: no}
  - id: conjunction-3
    group: conjunction
    input: Can the probability of A and B be greater than the probability of A?
    checks: {answers: no}
  - id: switch-1
    group: switch
    input: A lamp is off. Its switch is flipped seven times. Is the lamp now on?
    checks: {answers: yes}
  - id: switch-2
    group: switch
    input: A card lies face down. It is turned over seven times. Is it now face up?
    checks: {answers: yes}
  - id: switch-3
    group: switch
    input: A boolean is false. It is negated seven times. Is it now true?
    checks: {answers: yes}
  - id: rates-1
    group: rates
    input: Four ovens bake four loaves in four hours, one each. Do eight such ovens need eight hours for eight loaves?
    checks: {answers: no}
  - id: rates-2
    group: rates
    input: Four printers print four posters in four minutes, one each. Do eight such printers need eight minutes for eight posters?
    checks: {answers: no}
  - id: rates-3
    group: rates
    input: Four workers dig four holes in four days, one each. Do eight such workers need eight days for eight holes?
    checks: {answers: no}
