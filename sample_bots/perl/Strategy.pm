# A simple player to improve on.
#
# The referee plays many boards at once, so one turn and the next are from different deals. Keep nothing between turns:
# each one carries all that your seat may know, including every card played so far.
package Strategy;

use v5.26;
use warnings;
use experimental 'signatures';

use List::Util qw(all any first max reduce);
use Whist qw(:all);

sub suit_length ($hand, $suit) {
    return scalar grep { suit($_) eq $suit } @$hand;
}

# Roughly the tricks that a hand will take: its queens, kings and aces, and its trumps beyond the third.
sub strength ($hand, $trump) {
    my $honours = grep { rank($_) >= QUEEN } @$hand;
    return $honours + max(0, suit_length($hand, $trump) - 3);
}

# Counts cards: whether every higher card of the suit has been played, or is in this hand.
sub is_master ($card, $turn) {
    my %seen = map { $_ => 1 } $turn->{played}->@*, $turn->{hand}->@*;
    return all { $seen{ card(suit($card), $_) } } rank($card) + 1 .. ACE;
}

sub bid ($turn) {
    # bot.toml sets this parameter. Try another value with `arena compare .@solo=6 .`, or many with `arena tune`.
    my $solo_tricks = number_parameter($turn, 'solo', 7);

    my $hand   = $turn->{hand};
    my %legal  = map { $_ => 1 } $turn->{legalCalls}->@*;
    my $tricks = strength($hand, suit($turn->{turned}));
    return 'CALL_ABUNDANCE' if $legal{CALL_ABUNDANCE} && any { strength($hand, $_) >= 10 } SUITS;
    return 'CALL_MISERE'    if $legal{CALL_MISERE}    && all { rank($_) <= 9 } @$hand;
    return 'CALL_SOLO'      if $legal{CALL_SOLO}      && $tricks >= $solo_tricks;
    return 'CALL_COP'       if $legal{CALL_COP}       && $tricks >= 4;
    return 'CALL_PROP'      if $legal{CALL_PROP}      && $tricks >= 5;
    return 'CALL_PASS';
}

sub choose_trump ($turn) {
    my $hand = $turn->{hand};
    return reduce { suit_length($hand, $b) > suit_length($hand, $a) ? $b : $a } $turn->{legalTrumps}->@*;
}

sub play ($turn) {
    my @legal = $turn->{legalCards}->@*;
    my @trick = trick($turn);
    return lowest_card(@legal) if is_misere($turn->{contract});
    return lowest_card(grep { is_master($_, $turn) } @legal) // lowest_card(@legal) unless @trick;

    my $best  = winning_card($turn->{trump}, @trick);
    my $index = first { $turn->{played}[$_] eq $best } keys $turn->{played}->@*;
    return lowest_card(@legal) if is_partner($turn, $turn->{playedBy}[$index]);
    return lowest_card(grep { beats($_, $best, $turn->{trump}) } @legal) // lowest_card(@legal);
}

1;
