% Transforms of many sizes, each of which Octave plans anew.
randn("state", 1);
total = 0;
for turn = 1:20
  for n = 2:400
    total += sum(abs(ifft(fft(randn(n, 1)) .^ 2)));
  end
end
field = randn(600, 500);
for turn = 1:60
  field = real(ifft2(fft2(field) .* exp(0.1i)));
end
printf("%.12g %.12g %.12g\n", total, field(3, 4), norm(fftn(single(randn(40, 50, 60)))(1:100)));
