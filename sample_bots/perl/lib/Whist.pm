# Cards, tricks and parameters. Values are the protocol's own names, such as 'CARD_SA', 'SUIT_SPADES' and 'SEAT_NORTH'.
package Whist;

use v5.26;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(reduce);

use constant { JACK => 11, QUEEN => 12, KING => 13, ACE => 14 };
use constant SUITS => qw(SUIT_SPADES SUIT_HEARTS SUIT_DIAMONDS SUIT_CLUBS);

our @EXPORT_OK = qw(
    JACK QUEEN KING ACE SUITS card suit rank beats winning_card lowest_card trick is_misere is_partner number_parameter
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

sub card ($suit, $rank) {
    return 'CARD_' . substr($suit, length 'SUIT_', 1) . substr('23456789TJQKA', $rank - 2, 1);
}

my (%suit, %rank, %order);
for my $rank (2 .. ACE) {
    for my $suit (SUITS) {
        my ($card, $place) = (card($suit, $rank), scalar keys %order);
        ($suit{$card}, $rank{$card}, $order{$card}) = ($suit, $rank, $place);
    }
}

sub suit ($card) { return $suit{$card} }
sub rank ($card) { return $rank{$card} }

# Whether a card takes over a trick that $best is winning.
sub beats ($card, $best, $trump) {
    return suit($card) eq suit($best) ? rank($card) > rank($best) : suit($card) eq $trump;
}

sub winning_card ($trump, @trick) {
    return reduce { beats($b, $a, $trump) ? $b : $a } @trick;
}

# Ties go in the order S, H, D, C. Undefined if there are no cards.
sub lowest_card (@cards) {
    return reduce { $order{$b} < $order{$a} ? $b : $a } @cards;
}

# The cards of the trick in progress, the lead first.
sub trick ($turn) {
    my $played = $turn->{played};
    return @$played[ @$played - @$played % 4 .. $#$played ];
}

sub is_misere ($contract) {
    return $contract eq 'CONTRACT_MISERE' || $contract eq 'CONTRACT_OPEN_MISERE';
}

# Whether another seat is on this seat's side, bidding or defending.
sub is_partner ($turn, $seat) {
    my %bids = map { $_ => 1 } $turn->{bidders}->@*;
    return !!%bids && $seat ne $turn->{seat} && !$bids{$seat} == !$bids{ $turn->{seat} };
}

# From a turn or the HelloRequest, or $fallback if the parameter is not set. Dies if it is not a number.
sub number_parameter ($turn, $name, $fallback) {
    my $text = $turn->{parameters}{$name} // return $fallback;
    return 0 + $text if $text =~ /\A [-+]? (?: \d+ \.? \d* | \. \d+ ) (?: e [-+]? \d+ )? \z/aix;
    die qq(the parameter "$name" should be a number, not "$text"\n);
}

1;
